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

/* A public function whose status must not be ignored. */
#define ASZ_OPERATOR ASZ_API ASZ_MUST_CHECK

#endif
