/* Prints a line for each version of each operator, for operator_page.py. */

#include "ops/schema/burin-catalog.h"
#include "ops/burin-operator.h"

#include <stdio.h>

static void
list(const BurinSignature *all, guint count)
{
  for (const BurinSignature *s = all; s < all + count; s++)
    printf("%s\t%s\t%s\t%s\t%d\t%s\n", s->is_runtime && !*s->domain ? "runtime" : s->domain,
           s->name, burin_category_get_label(burin_operator_get_category(s->domain, s->name)),
           burin_operator_get_summary(s->domain, s->name), s->since,
           s->deprecated                                               ? "removed"
           : burin_operator_is_supported(s->domain, s->name, s->since) ? "runs"
                                                                       : "missing");
}

int
main(void)
{
  guint count;
  const BurinSignature *all = burin_signatures_get_all(&count);
  list(all, count);
  all = burin_signatures_get_runtime(&count);
  list(all, count);
  return 0;
}
