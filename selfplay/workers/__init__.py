"""Pools of self-play workers."""
