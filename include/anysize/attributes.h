/* Compiler attributes of the public declarations. */
#ifndef ANYSIZE_ATTRIBUTES_H
#define ANYSIZE_ATTRIBUTES_H

#ifdef __GNUC__
#define ASZ_API __attribute__((visibility("default")))
#define ASZ_MUST_CHECK __attribute__((warn_unused_result))
#else
#define ASZ_API
#define ASZ_MUST_CHECK
#endif

/* A public enum has the size that is usual on its platform, with or without -fshort-enums: the
 * smallest that fits on 32-bit Arm with no OS, and an int elsewhere. */
#if defined(__GNUC__) && defined(__ARM_EABI__) && !defined(__unix__)
#define ASZ_ENUM __attribute__((packed))
#elif defined(__GNUC__) && !defined(__CUDACC__) && __SIZEOF_INT__ == 4
#define ASZ_ENUM __attribute__((mode(SI)))
#else
#define ASZ_ENUM
#endif

/* A public function whose status must not be ignored. */
#define ASZ_OPERATOR ASZ_API ASZ_MUST_CHECK

#endif
