/* Prints a line for each version of each standard operator, for operator_page.py. */

#include "ops/schema/burin-catalog.h"
#include "ops/burin-operator.h"

#include <stdio.h>

int
main(void)
{
  guint count;
  const BurinSignature *all = burin_signatures_get_all(&count);
  for (const BurinSignature *s = all; s < all + count; s++)
    printf("%s\t%s\t%s\t%s\t%d\t%s\n", s->domain, s->name,
           burin_category_get_label(burin_operator_get_category(s->domain, s->name)),
           burin_operator_get_summary(s->domain, s->name), s->since,
           s->deprecated                                               ? "removed"
           : burin_operator_is_supported(s->domain, s->name, s->since) ? "runs"
                                                                       : "missing");
  return 0;
}
