"""A stand-in vendor on loopback that speaks every protocol, for the self-test and the test suite."""

from manyeyes.health.standin.failures import failure
from manyeyes.health.standin.samples import CLEAN_REVIEW, GOOD_REVIEW, SAMPLE_CODE
from manyeyes.health.standin.script import Reply, Request
from manyeyes.health.standin.vendor import StandIn

__all__ = ["CLEAN_REVIEW", "GOOD_REVIEW", "SAMPLE_CODE", "Reply", "Request", "StandIn", "failure"]
