"""The worst case of a recurrence as t grows, in each regime of the parameters. It is formal."""
