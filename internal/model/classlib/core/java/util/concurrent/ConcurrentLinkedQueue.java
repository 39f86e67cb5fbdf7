package java.util.concurrent;

import java.io.Serializable;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Queue;

public class ConcurrentLinkedQueue<E> extends AbstractQueue<E> implements Queue<E>, Serializable {
    private final Queue<E> queue = new LinkedBlockingQueue<>();

    public ConcurrentLinkedQueue() {}

    public ConcurrentLinkedQueue(Collection<? extends E> initial) { queue.addAll(initial); }

    public int size() { return queue.size(); }

    public boolean offer(E element) { return queue.offer(element); }

    public E peek() { return queue.peek(); }

    public E poll() { return queue.poll(); }

    public Iterator<E> iterator() { return queue.iterator(); }
}
