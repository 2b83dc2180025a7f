"""A stand-in vendor on loopback that speaks every protocol, for the self-test and the test suite."""

from manyeyes.testing.standin.failures import failure
from manyeyes.testing.standin.samples import CLEAN_REVIEW, GOOD_REVIEW, SAMPLE_CODE
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply
from manyeyes.testing.standin.vendor import StandIn

__all__ = ["CLEAN_REVIEW", "GOOD_REVIEW", "SAMPLE_CODE", "ReceivedRequest", "ScriptedReply", "StandIn", "failure"]
