"""The `pnp-mocap` command."""
