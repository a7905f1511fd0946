#include "app/burin-features.h"

void
burin_features_attach(BurinPage *page)
{
  burin_export_attach(page);
}
