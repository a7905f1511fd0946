#include "app/shell/burin-page-panels.h"

#include "app/panels/burin-run-control.h"

void
burin_debug_attach(BurinPage *page)
{
  BurinRunControl *control = burin_run_control_get(page);
  burin_run_actions_attach(control);
  burin_inputs_panel_attach(control);
  burin_run_panel_attach(control);
  burin_tensor_panel_attach(control);
  burin_profile_panel_attach(control);
  burin_compare_panel_attach(control);
  burin_run_controls_attach(control);
}
