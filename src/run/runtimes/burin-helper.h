/* The process that runs burin_helper.py, here or over ssh, and the messages to and from it. That
 * file describes the protocol. Every call blocks, and is for one thread at a time. */
#pragma once

#include "base/burin-json.h"
#include "io/onnx/burin-rope.h"

G_BEGIN_DECLS

#define BURIN_DEFAULT_REQUEST_SECONDS 600

#define BURIN_HELPER_ERROR (burin_helper_error_quark())

/* The failures of the helper as a whole, as opposed to those of a model in it. */
typedef enum {
  BURIN_HELPER_ERROR_SET_UP, /* there is no such interpreter or package */
  BURIN_HELPER_ERROR_CHOICE, /* nor such a provider or library */
  BURIN_HELPER_ERROR_CONNECTION,
  BURIN_HELPER_ERROR_CRASH,
  BURIN_HELPER_ERROR_HANG,
  BURIN_HELPER_ERROR_GARBLED,
} BurinHelperError;

GQuark burin_helper_error_quark(void);

typedef struct _BurinHelper BurinHelper;

/* @host may be NULL. @title names it in messages. A @timeout of 0 means the default limits. */
BurinHelper *burin_helper_start(const char *python, const char *host, const char *title,
                                guint timeout, GCancellable *cancellable, GError **error);
/* Ends the process, without waiting for it. */
void burin_helper_free(BurinHelper *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinHelper, burin_helper_free)

/* FALSE after any error from burin_helper_ask(), which ends the process. */
gboolean burin_helper_is_alive(BurinHelper *self);
/* The end of what it has printed beside its answers since the last call, or NULL. */
char *burin_helper_take_stray_output(BurinHelper *self);

typedef struct {
  JsonObject *json;
  GBytes *payload;
} BurinAnswer;

void burin_answer_clear(BurinAnswer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinAnswer, burin_answer_clear)
/* A member's text, or NULL. */
const char *burin_answer_get_text(const BurinAnswer *self, const char *key);

/* An object that is still open, for the request's arguments. */
JsonBuilder *burin_helper_request_new(const char *verb);
/* @payload may be NULL. An answer that reports a fault is a success here. */
gboolean burin_helper_ask(BurinHelper *self, JsonBuilder *request, const BurinRope *payload,
                          BurinAnswer *answer, GCancellable *cancellable, GError **error);

G_END_DECLS
