/* Short forms for binding a template and for following signals. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* A template child whose id is its field's name. */
#define BURIN_BIND(klass, Type, field)                                                             \
  gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), Type, field)
#define BURIN_BIND_CALLBACK(klass, function)                                                       \
  gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), function)
/* @path is a literal, such as "panels/run-panel.ui", below the folder ui/. */
#define BURIN_SET_TEMPLATE(klass, path)                                                            \
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), "/org/burin/Burin/" path)
/* Calls @function, with @self first, for as long as @self lives. */
#define BURIN_FOLLOW(source, signal, function, self)                                               \
  g_signal_connect_object(source, signal, G_CALLBACK(function), self, G_CONNECT_SWAPPED)

G_END_DECLS
