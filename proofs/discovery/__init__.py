"""The searches of `find`. Nothing here is trusted: each offer goes through `verdict_on`."""
