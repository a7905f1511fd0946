i18n.gettext('burin', preset: 'glib')
