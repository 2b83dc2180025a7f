"""Detectors, the gate that every prompt passes, and the redactor that every output passes."""
