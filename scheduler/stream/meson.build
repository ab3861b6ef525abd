sources += files('event.c', 'failures.c', 'order.c', 'process.c', 'queue.c', 'work.c')
