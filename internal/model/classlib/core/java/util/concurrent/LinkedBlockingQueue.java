package java.util.concurrent;

import java.util.ArrayDeque;
import java.util.Collection;

public class LinkedBlockingQueue<E> extends MonitorQueue<E> {
    public LinkedBlockingQueue() { this(Integer.MAX_VALUE); }

    public LinkedBlockingQueue(int capacity) { super(new ArrayDeque<E>(), checkCapacity(capacity)); }

    public LinkedBlockingQueue(Collection<? extends E> initial) {
        this();
        addAll(initial);
    }
}
