package java.util.concurrent;

import java.io.Serializable;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Objects;
import java.util.Queue;
import patchproof.builtin.Deadline;

/** The implementation of the blocking queues. It synchronizes on storage, which the app cannot lock. */
abstract class MonitorQueue<E> extends AbstractQueue<E> implements BlockingQueue<E>, Serializable {
    private final Queue<E> storage;
    private final int capacity;
    private int waitingConsumerCount;

    /** With a capacity of 0, an element is accepted only while a consumer waits for it. */
    MonitorQueue(Queue<E> storage, int capacity) {
        this.storage = storage;
        this.capacity = capacity;
    }

    static int checkCapacity(int capacity) {
        if (capacity <= 0) {
            throw new IllegalArgumentException("capacity: " + capacity);
        }
        return capacity;
    }

    public int size() { return capacity == 0 ? 0 : storage.size(); }

    public int remainingCapacity() { return capacity - size(); }

    public E peek() {
        synchronized (storage) {
            return capacity == 0 ? null : storage.peek();
        }
    }

    public boolean offer(E element) {
        Objects.requireNonNull(element);
        synchronized (storage) {
            boolean isAdded = storage.size() < (capacity == 0 ? waitingConsumerCount : capacity)
                    && storage.offer(element);
            if (isAdded) {
                storage.notifyAll();
            }
            return isAdded;
        }
    }

    public E poll() { return capacity == 0 ? null : removeFirstStored(); }

    private E removeFirstStored() {
        synchronized (storage) {
            storage.notifyAll();
            return storage.poll();
        }
    }

    public boolean remove(Object element) {
        synchronized (storage) {
            storage.notifyAll();
            return capacity != 0 && storage.remove(element);
        }
    }

    public boolean offer(E element, long timeout, TimeUnit unit) throws InterruptedException {
        synchronized (storage) {
            for (Deadline deadline = new Deadline(timeout, unit); !offer(element);) {
                if (!deadline.await(storage)) {
                    return false;
                }
            }
            return true;
        }
    }

    public E poll(long timeout, TimeUnit unit) throws InterruptedException {
        Deadline deadline = new Deadline(timeout, unit);
        synchronized (storage) {
            waitingConsumerCount++;
            try {
                if (capacity == 0) {
                    storage.notifyAll();
                }
                while (storage.isEmpty()) {
                    if (!deadline.await(storage)) {
                        return null;
                    }
                }
            } catch (InterruptedException e) {
                if (capacity != 0 || storage.isEmpty()) {
                    throw e;
                }
                Thread.currentThread().interrupt(); // an element was already handed over
            } finally {
                waitingConsumerCount--;
            }
            return removeFirstStored();
        }
    }

    public void put(E element) throws InterruptedException { offer(element, Long.MAX_VALUE, TimeUnit.NANOSECONDS); }

    public E take() throws InterruptedException { return poll(Long.MAX_VALUE, TimeUnit.NANOSECONDS); }

    public int drainTo(Collection<? super E> target) { return drainTo(target, Integer.MAX_VALUE); }

    public int drainTo(Collection<? super E> target, int maxCount) {
        synchronized (storage) {
            int count = 0;
            for (; count < maxCount && !isEmpty(); count++) {
                target.add(peek());
                poll();
            }
            return count;
        }
    }

    public Iterator<E> iterator() {
        synchronized (storage) {
            return new Snapshot<E>(capacity == 0 ? new Object[0] : storage.toArray()) {
                void remove(E element) { MonitorQueue.this.remove(element); }
            };
        }
    }
}
