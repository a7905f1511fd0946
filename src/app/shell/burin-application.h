/* The application object, which the program and the window tests both run. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_APPLICATION (burin_application_get_type())
G_DECLARE_FINAL_TYPE(BurinApplication, burin_application, BURIN, APPLICATION, AdwApplication)

BurinApplication *burin_application_new(GApplicationFlags flags);

G_END_DECLS
