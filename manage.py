#!/usr/bin/env python
import sys

from core.project.cli import manage

if __name__ == "__main__":
    manage(sys.argv)
