"""Training the papers' victims, and hardening models against attacks."""
