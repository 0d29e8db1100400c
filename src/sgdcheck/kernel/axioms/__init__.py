"""The classical theorems that the kernel takes on trust."""
