from config.settings import *  # noqa: F403
from tests.settings import DATABASES, PASSWORD_HASHERS  # noqa: F401
