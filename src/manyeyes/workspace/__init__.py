"""Git repositories, GitHub, and throwaway copies."""
