name: anysize
build:
  cmake: integrations/zephyr
  kconfig: integrations/zephyr/Kconfig
