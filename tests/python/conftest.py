"""These tests run against an installed tchol; .ci/python.sh builds and installs one."""

from hypothesis import HealthCheck, settings

settings.register_profile(
    "tchol", deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("tchol"), derandomize=False, max_examples=5000)
settings.load_profile("tchol")
