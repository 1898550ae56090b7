"""Pictures for notebooks and `dwm rollout`. No result depends on anything here."""
