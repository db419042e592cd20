"""The live page: a server over a memory's file, and over a robot where there is one."""
