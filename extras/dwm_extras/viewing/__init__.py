"""Pictures and a short report of what a recording's models have learned."""
