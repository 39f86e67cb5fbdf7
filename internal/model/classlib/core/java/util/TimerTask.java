package java.util;

public abstract class TimerTask implements Runnable {
    long due = -1, period;
    boolean over;

    protected TimerTask() {}

    public boolean cancel() {
        boolean pending = due >= 0 && !over;
        over = true;
        return pending;
    }
}
