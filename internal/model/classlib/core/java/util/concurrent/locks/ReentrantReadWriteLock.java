package java.util.concurrent.locks;

import java.io.Serializable;

public class ReentrantReadWriteLock implements ReadWriteLock, Serializable {
    public static class ReadLock extends MonitorLock {
        ReadLock(Holders holders) { super(holders, true); }
    }

    public static class WriteLock extends MonitorLock {
        WriteLock(Holders holders) { super(holders, false); }
    }

    private final MonitorLock.Holders holders = new MonitorLock.Holders();
    private final ReadLock read = new ReadLock(holders);
    private final WriteLock write = new WriteLock(holders);

    public ReadLock readLock() { return read; }

    public WriteLock writeLock() { return write; }
}
