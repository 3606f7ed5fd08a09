/* A limit on threads for the whole process, as threadpoolctl's users expect. The library's own is for one thread. */
#pragma once

/* Puts the limit in force for the calling thread. Its result is for threads_leave, which undoes that. */
int threads_enter(void);
void threads_leave(int entered);
