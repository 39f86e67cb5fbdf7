package java.util.concurrent;

import java.util.ArrayDeque;

public class SynchronousQueue<E> extends MonitorQueue<E> {
    public SynchronousQueue() { super(new ArrayDeque<E>(), 0); }

    public SynchronousQueue(boolean isFair) { this(); }
}
