/* What the tests of documents share. They need no display, and each gets an empty folder. */
#pragma once

#include "document/burin-document.h"

typedef struct {
  char *folder;
  char *path; /* of the model, with awkward characters in it */
  BurinDocument *document;
  GString *messages; /* its toasts and refusals, one a line */
} BurinDocumentFixture;

void burin_test_init(int *argc, char ***argv);
void burin_test_add(const char *name, void (*test)(BurinDocumentFixture *f, gconstpointer data),
                    gconstpointer data);
int burin_test_run(void);

/* A path in the fixture's folder, good until the program ends. */
const char *burin_test_path(BurinDocumentFixture *f, const char *name);
/* Saves what @script makes of a blank model. */
void burin_test_write_model(const char *path, const char *script);
/* As another program would: reads the file, applies @script and replaces the file. */
void burin_test_change_file(const char *path, const char *script);
void burin_test_write_floats(const char *path, const char *values);
/* Opens the fixture's model as its document, with a journal. */
void burin_test_open(BurinDocumentFixture *f);
void burin_test_close(BurinDocumentFixture *f);
/* Runs the main loop until the document has no jobs. */
void burin_test_settle(BurinDocumentFixture *f);
/* The first only asks for the edit. The second also waits for it, and wants no refusal. */
void burin_test_start_edit(BurinDocumentFixture *f, const char *script);
void burin_test_edit(BurinDocumentFixture *f, const char *script);
/* A BurinJobDoneFunc whose data is a GError **, or NULL. */
void burin_test_keep_error(BurinDocument *document, gpointer place, const GError *error);
/* @error, which must outlast the job, receives a failure. */
void burin_test_start_save(BurinDocumentFixture *f, const char *path, GError **error);
void burin_test_save(BurinDocumentFixture *f);

/* Keeps a side job running, as a long comparison would, until the gate is opened. */
typedef struct _BurinTestGate BurinTestGate;
BurinTestGate *burin_test_start_comparing(BurinDocumentFixture *f);
void burin_test_open_gate(BurinTestGate *gate);

/* Closes the document, and leaves its journal on disk as a crash would. */
void burin_test_crash(BurinDocumentFixture *f);
/* The one journal that there is to recover, or NULL if there is none. */
BurinRecovery *burin_test_find_recovery(void);
/* Makes the recovered document the fixture's. */
void burin_test_recover(BurinDocumentFixture *f, BurinRecovery *recovery, GError **shortfall);
char *burin_test_dup_journal_folder(void);
/* The paths of all the files and folders inside @folder, each folder before its content. */
GPtrArray *burin_test_list_tree(const char *folder);

guint burin_test_count_op(BurinModel *model, const char *op_type);
/* The first element of a constant. */
double burin_test_read_weight(BurinModel *model, const char *name);
/* "" for a key that is not there. */
const char *burin_test_read_metadata(BurinModel *model, const char *key);
/* The model as it would be saved, with its weights. */
GBytes *burin_test_dup_bytes(BurinModel *model);
void burin_test_assert_bytes(BurinModel *model, GBytes *expected);

static inline BurinModel *
burin_test_model(BurinDocumentFixture *f)
{
  return burin_document_get_model(f->document);
}
