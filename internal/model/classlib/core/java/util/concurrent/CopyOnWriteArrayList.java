package java.util.concurrent;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.RandomAccess;
import patchproof.builtin.Host;

public class CopyOnWriteArrayList<E> extends AbstractList<E> implements RandomAccess, Serializable {
    private final ArrayList<E> list = new ArrayList<>();

    public CopyOnWriteArrayList() {}

    public CopyOnWriteArrayList(Collection<? extends E> initial) { list.addAll(initial); }

    public int size() { return list.size(); }

    public synchronized Iterator<E> iterator() { return new Snapshot<>(list.toArray()); }

    public synchronized E get(int index) { return list.get(index); }

    public synchronized E set(int index, E element) { return list.set(index, element); }

    public synchronized boolean add(E element) { return list.add(element); }

    public synchronized boolean addIfAbsent(E element) { return !list.contains(element) && list.add(element); }

    public synchronized void add(int index, E element) { list.add(index, element); }

    public synchronized E remove(int index) { return list.remove(index); }

    public synchronized boolean remove(Object element) { return list.remove(element); }

    public synchronized boolean removeAll(Collection<?> elements) { return list.removeAll(elements); }

    public synchronized boolean retainAll(Collection<?> elements) { return list.retainAll(elements); }

    public CopyOnWriteArrayList(E[] initial) { Collections.addAll(list, initial); }

    public synchronized boolean addAll(Collection<? extends E> elements) { return list.addAll(elements); }

    public synchronized void clear() { list.clear(); }

    public List<E> subList(int start, int end) {
        Host.checkRange(size(), start, end - start);
        return super.subList(start, end);
    }
}
