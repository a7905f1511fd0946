/* Saves a trial's model and inputs, and has a shell run the user's command on them. */

#include "reduce/burin-test-command.h"

#include "io/burin-output-file.h"
#include "reduce/burin-reducer.h"

#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

enum { SHELL_CANNOT_EXECUTE = 126, SHELL_CANNOT_FIND = 127 };

/* Ctrl+C must not reach the command, whose death would pass for the fault. */
static void
start_own_session(gpointer data)
{
  setsid();
}

static char *
dup_last_line(const char *path)
{
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return g_strdup("");
  const char *line = strrchr(g_strchomp(text), '\n');
  return g_utf8_make_valid(line != NULL ? line + 1 : text, -1);
}

static gboolean
run_in(const char *folder, const char *command, const BurinRunRequest *request, char **seen,
       GCancellable *cancellable, GError **error)
{
  g_autofree char *model = g_build_filename(folder, "trial.onnx", NULL);
  g_autofree char *inputs = burin_reduction_dup_inputs_path(model);
  g_autofree char *log = g_build_filename(folder, "printed", NULL);
  if (!burin_run_request_save(request, model, BURIN_STORAGE_EMBED, error))
    return FALSE;

  g_autofree char *trimmed = g_strchomp(g_strdup(command));
  g_autofree char *script = g_strconcat(trimmed, " \"$@\"", NULL);
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_subprocess_launcher_set_stdout_file_path(launcher, log);
  g_subprocess_launcher_set_child_setup(launcher, start_own_session, NULL, NULL);
  g_autoptr(GSubprocess) shell = g_subprocess_launcher_spawn(launcher, error, "/bin/sh", "-c",
                                                             script, "sh", model, inputs, NULL);
  if (shell == NULL)
    return FALSE;
  g_autofree char *identifier = g_strdup(g_subprocess_get_identifier(shell));
  if (!g_subprocess_wait(shell, cancellable, error)) {
    if (identifier != NULL)
      kill(-(pid_t)g_ascii_strtoll(identifier, NULL, 10), SIGKILL);
    return FALSE;
  }
  if (g_subprocess_get_successful(shell))
    return TRUE;

  g_autofree char *printed = dup_last_line(log);
  if (g_subprocess_get_if_signaled(shell)) {
    *seen = g_strdup_printf(_("The command dies of signal %d. %s"),
                            g_subprocess_get_term_sig(shell), printed);
    return TRUE;
  }
  int status = g_subprocess_get_exit_status(shell);
  if (status == SHELL_CANNOT_EXECUTE || status == SHELL_CANNOT_FIND)
    return burin_fail(error, _("The command cannot be run: %s"), printed);
  *seen = g_strchomp(g_strdup_printf(_("The command exits with %d. %s"), status, printed));
  return TRUE;
}

gboolean
burin_test_command_run(const char *command, const BurinRunRequest *request, char **seen,
                       GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp("burin-XXXXXX", error);
  *seen = NULL;
  if (folder == NULL)
    return FALSE;
  gboolean has_run = run_in(folder, command, request, seen, cancellable, error);
  burin_remove_tree(folder);
  return has_run;
}
