package java.util;

public class Timer {
    private final List<TimerTask> tasks = new ArrayList<>();
    private boolean cancelled;

    public Timer() { this(false); }

    public Timer(boolean daemon) { this("Timer-0", daemon); }

    public Timer(String name) { this(name, false); }

    public Timer(String name, boolean daemon) {
        Thread thread = new Thread(name) {
            public void run() {
                for (TimerTask task; (task = nextTask()) != null;) {
                    if (task.period > 0 ? !task.over : task.cancel()) {
                        task.run();
                    }
                }
            }
        };
        thread.setDaemon(daemon);
        thread.start();
    }

    private synchronized TimerTask nextTask() {
        while (!cancelled) {
            TimerTask first = null;
            for (TimerTask task : tasks) {
                if (!task.over && (first == null || task.due < first.due)) {
                    first = task;
                }
            }
            long now = System.currentTimeMillis();
            if (first != null && first.due <= now) {
                first.due = now + first.period;
                if (first.period == 0) {
                    tasks.remove(first);
                }
                return first;
            }
            try {
                wait(first == null ? 0 : first.due - now);
            } catch (InterruptedException ignored) {
                continue;
            }
        }
        return null;
    }

    public void schedule(TimerTask task, long delay) { add(task, delay, 0); }

    public void schedule(TimerTask task, long delay, long period) { add(task, period > 0 ? delay : -1, period); }

    private synchronized void add(TimerTask task, long delay, long period) {
        if (delay < 0) {
            throw new IllegalArgumentException("negative delay or period");
        }
        if (cancelled || task.due >= 0 || task.over) {
            throw new IllegalStateException("Task already scheduled or cancelled");
        }
        task.due = System.currentTimeMillis() + delay;
        task.period = period;
        tasks.add(task);
        notifyAll();
    }

    public synchronized void cancel() {
        cancelled = true;
        notifyAll();
    }
}
