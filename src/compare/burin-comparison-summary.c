/* What a comparison comes to, in words. */

#include "compare/burin-comparison.h"

#include <glib/gi18n-lib.h>
#include <math.h>

char *
burin_alignment_dup_verdict(const BurinAlignment *self)
{
  GString *out = g_string_new(NULL);
  if (self->changes->len == 0)
    g_string_append(out, _("The structure and the weights are the same."));
  else
    g_string_printf(
        out,
        g_dngettext(GETTEXT_PACKAGE, "%u removed, %u added, %u changed; %u node is the same.",
                    "%u removed, %u added, %u changed; %u nodes are the same.", self->n_same),
        self->counts[BURIN_REMOVED], self->counts[BURIN_ADDED], self->counts[BURIN_CHANGED],
        self->n_same);
  if (self->n_renamed > 0)
    g_string_append_printf(out,
                           g_dngettext(GETTEXT_PACKAGE, " %u node has only another name.",
                                       " %u nodes have only other names.", self->n_renamed),
                           self->n_renamed);
  return g_string_free(out, FALSE);
}

/* Returns whether what could be compared agrees. */
static gboolean
append_outcome(GString *out, const BurinValueComparison *self)
{
  guint n_shared = 0, n_far = 0, n_alone = 0;
  gboolean second_lacks_one = FALSE;
  for (guint i = 0; i < self->deviations->len; i++) {
    const BurinDeviation *deviation = self->deviations->pdata[i];
    gboolean is_shared = deviation->is_output && !deviation->is_alone;
    n_shared += is_shared;
    n_far += is_shared && !deviation->is_close;
    n_alone += deviation->is_alone;
    second_lacks_one |= deviation->is_alone && deviation->value_id == 0;
  }
  if (n_shared == 0 && second_lacks_one) {
    g_string_append(out, _("The models have no output in common."));
    return TRUE;
  }
  if (n_shared == 0 || n_alone == 0 || n_far > 0) {
    g_string_append(out, self->outputs_agree ? _("The outputs agree within the tolerance.")
                                             : _("The outputs differ."));
    return self->outputs_agree;
  }
  g_string_append_printf(
      out,
      g_dngettext(GETTEXT_PACKAGE,
                  "The %u output that both sides have agrees within the tolerance.",
                  "The %u outputs that both sides have agree within the tolerance.", n_shared),
      n_shared);
  g_string_append_printf(out,
                         g_dngettext(GETTEXT_PACKAGE, " %u output is only on one side.",
                                     " %u outputs are only on one side.", n_alone),
                         n_alone);
  return TRUE;
}

static void
append_doubt(GString *out, const BurinValueComparison *self)
{
  const BurinDeviation *first = NULL;
  guint count = 0;
  for (guint i = 0; i < self->deviations->len; i++) {
    const BurinDeviation *deviation = self->deviations->pdata[i];
    if (deviation->is_output && deviation->is_too_small && count++ == 0)
      first = deviation;
  }
  if (count == 0)
    return;
  g_string_append_printf(out,
                         _(" That proves nothing for “%s”: its largest magnitude, %.3g, is below "
                           "the absolute tolerance, so even zeros would agree."),
                         first->name, first->magnitude);
  if (count > 1)
    g_string_append_printf(out,
                           g_dngettext(GETTEXT_PACKAGE, " The same holds for %u other output.",
                                       " The same holds for %u other outputs.", count - 1),
                           count - 1);
  g_string_append(out, _(" Lower that tolerance, or use other inputs."));
}

char *
burin_value_comparison_dup_verdict(const BurinValueComparison *self, BurinModel *second)
{
  GString *out = g_string_new(NULL);
  gboolean agrees = append_outcome(out, self);
  if (agrees)
    append_doubt(out, self);
  if (self->first_divergent != NULL && self->first_divergent->node_id != 0) {
    BurinNode *node = burin_model_lookup(second, self->first_divergent->node_id);
    g_string_append_printf(out,
                           agrees ? _(" Inner values differ, first at “%s” (%s).")
                                  : _(" The first node that diverges is “%s” (%s)."),
                           burin_node_get_label(node), burin_node_get_op_type(node));
  }
  return g_string_free(out, FALSE);
}

gboolean
burin_timings_are_within_noise(const BurinTiming *first, const BurinTiming *second)
{
  /* Student's t at 99%, two-sided, from one degree of freedom on; few samples prove little. */
  static const double critical[] = {63.7, 9.9, 5.8, 4.6, 4.0, 3.7, 3.5,
                                    3.4,  3.3, 3.2, 3.1, 3.1, 3.0};
  if (first->repeat < 2 || second->repeat < 2)
    return TRUE;
  guint freedom = MIN(MIN(first->repeat, second->repeat) - 1, G_N_ELEMENTS(critical));
  double spread = sqrt(first->deviation * first->deviation / first->repeat +
                       second->deviation * second->deviation / second->repeat);
  return fabs(first->average - second->average) <=
         MAX(critical[freedom - 1] * spread, 0.01 * first->average);
}

char *
burin_timings_dup_verdict(const BurinTiming *first, const BurinTiming *second,
                          const char *first_name, const char *second_name)
{
  if (burin_timings_are_within_noise(first, second))
    return g_strdup(_("The difference in time is within the noise."));
  gboolean has_gained = second->average < first->average;
  return g_strdup_printf(
      _("%s is %.2f times as fast as %s."), has_gained ? second_name : first_name,
      has_gained ? first->average / second->average : second->average / first->average,
      has_gained ? first_name : second_name);
}
