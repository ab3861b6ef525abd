/* One of Kernelcast's interfaces, as scenarios.c uses it. Each works on the default unit. A wrong
 * result ends the process; a failure gives its message, and success NULL. */
#ifndef TESTS_STRESS_INTERFACE_H
#define TESTS_STRESS_INTERFACE_H

#ifdef __cplusplus
extern "C" {
#endif

#include <stdbool.h>
#include <stdint.h>

/* What one thread needs to launch a kernel. */
typedef struct client client;

client *client_open(void);
void client_close(client *self);

/* Frees the kernel, and makes one that has yet to be compiled. */
void client_renew(client *self);

const char *client_launch(client *self, int64_t items);

/* Runs the collector, if the language has one. */
void client_collect(client *self);

/* Sets `*started`, from inside a launch that never ends. */
void client_spin(client *self, int32_t *started);

/* Makes, uses and frees something of every kind that the interface has. */
const char *interface_tour(void);

/* What a launch says in the child of a process that has launched, or NULL if it works there. */
extern const char *const interface_refusal_in_child;

#ifdef __cplusplus
}
#endif

#endif
