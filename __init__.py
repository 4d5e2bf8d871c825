"""PNP Mocap: full-body animation from six body-worn IMUs."""
