package java.util.concurrent;

import java.util.ArrayDeque;

public class ArrayBlockingQueue<E> extends MonitorQueue<E> {
    public ArrayBlockingQueue(int capacity) { super(new ArrayDeque<E>(), checkCapacity(capacity)); }

    public ArrayBlockingQueue(int capacity, boolean isFair) { this(capacity); }
}
