"""`python -m mixcert` is the `mixcert` command."""

from _mixcert import main

if __name__ == "__main__":
    raise SystemExit(main())
