sources += files('access.c', 'barrier.c', 'check.c', 'clock.c', 'order.c', 'report.c', 'shadow.c')
