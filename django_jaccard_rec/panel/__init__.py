"""The panel in which staff read and steer lists, as the Django admin and Wagtail both show it."""
