"""PNP Mocap: full-body animation from six body-worn IMUs."""


def register() -> None:
    from .pnp_addon import registration

    registration.register()


def unregister() -> None:
    from .pnp_addon import registration

    registration.unregister()
