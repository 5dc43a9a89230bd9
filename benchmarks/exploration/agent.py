"""Starts the agent that its argument names. Run it only through afterwrite."""

import sys

import careful
import careless

if __name__ == "__main__":
    agents = {each.__name__: each for each in (*careful.AGENTS, *careless.AGENTS)}
    sys.exit(agents[sys.argv[1]]().run())
