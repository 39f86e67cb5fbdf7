package java.util.concurrent.locks;

import java.io.Serializable;

public class ReentrantLock extends MonitorLock implements Serializable {
    public ReentrantLock() { super(new Holders(), false); }

    public ReentrantLock(boolean fair) { this(); }

    public boolean isLocked() { return taken(); }

    public int getHoldCount() { return holds(); }

    public boolean isHeldByCurrentThread() { return holds() > 0; }
}
