"""The rule system and the base rules of combat. Nothing here knows a role, a bot or a screen."""
