"""The tabs that every pump has. The menus list them before any view has been imported."""

PUMP_PAGES = ("summary", "trends", "alarms", "health", "failures", "files", "wizard")
