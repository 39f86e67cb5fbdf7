package java.util.concurrent;

import java.util.Collection;
import java.util.Comparator;
import java.util.PriorityQueue;
import patchproof.builtin.Host;

public class PriorityBlockingQueue<E> extends MonitorQueue<E> {
    public PriorityBlockingQueue() { this(1); }

    public PriorityBlockingQueue(int initialCapacity) { this(initialCapacity, null); }

    public PriorityBlockingQueue(int initialCapacity, Comparator<? super E> order) {
        super(new PriorityQueue<E>(initialCapacity, order), Integer.MAX_VALUE);
    }

    public int remainingCapacity() { return Integer.MAX_VALUE; }

    public boolean removeAll(Collection<?> elements) { throw newBulkRemovalError(); }

    public boolean retainAll(Collection<?> elements) { throw newBulkRemovalError(); }

    /** The order of the remaining heap differs between releases. */
    private static Error newBulkRemovalError() {
        return Host.lacks("bulk removal from a java.util.concurrent.PriorityBlockingQueue");
    }
}
