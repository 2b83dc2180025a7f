"""What several formats need. Take sentences from here, so that all reports say the same of a round."""
