package android.os;

import java.util.ArrayList;

/** A looper's messages, in the order they fall due. */
public final class MessageQueue {
    public interface IdleHandler {
        boolean queueIdle();
    }

    private Message mMessages;
    private ArrayList<IdleHandler> mIdleHandlers;
    private long mQuitAfter = Long.MAX_VALUE;

    MessageQueue() {}

    public synchronized void addIdleHandler(IdleHandler handler) {
        if (mIdleHandlers == null) {
            mIdleHandlers = new ArrayList<IdleHandler>();
        }
        mIdleHandlers.add(handler);
    }

    public synchronized void removeIdleHandler(IdleHandler handler) {
        if (mIdleHandlers != null) {
            mIdleHandlers.remove(handler);
        }
    }

    synchronized boolean enqueue(Message message) {
        if (mQuitAfter != Long.MAX_VALUE) {
            return false;
        }
        if (mMessages == null || message.when < mMessages.when) {
            message.next = mMessages;
            mMessages = message;
        } else {
            Message before = mMessages;
            while (before.next != null && before.next.when <= message.when) {
                before = before.next;
            }
            message.next = before.next;
            before.next = message;
        }
        notifyAll();
        return true;
    }

    /**
     * Reports whether handler has a matching message, and removes all such if isRemoval is set. A null callback, what
     * or token matches any.
     */
    synchronized boolean findMessages(Handler handler, Runnable callback, Integer what, Object token,
            boolean isRemoval) {
        boolean isFound = false;
        Message before = null;
        for (Message m = mMessages; m != null; m = m.next) {
            boolean isMatch = m.target == handler && (callback == null || m.callback == callback)
                    && (what == null || m.what == what) && (token == null || m.obj == token);
            isFound |= isMatch;
            if (!isMatch || !isRemoval) {
                before = m;
            } else if (before == null) {
                mMessages = m.next;
            } else {
                before.next = m.next;
            }
        }
        return isFound;
    }

    /** Ends the loop once the messages due by the given time have run. */
    synchronized void quit(long after) {
        mQuitAfter = after;
        notifyAll();
    }

    Message next() {
        for (Object handler : idleHandlers()) {
            if (!((IdleHandler) handler).queueIdle()) {
                removeIdleHandler((IdleHandler) handler);
            }
        }
        return take();
    }

    private synchronized Object[] idleHandlers() {
        boolean busy = mMessages != null && mMessages.when <= SystemClock.uptimeMillis();
        return busy || mIdleHandlers == null ? new Object[0] : mIdleHandlers.toArray();
    }

    private synchronized Message take() {
        while (true) {
            Message first = mMessages;
            if (mQuitAfter != Long.MAX_VALUE && (first == null || first.when > mQuitAfter)) {
                return null;
            }
            long delay = first == null ? 0 : first.when - SystemClock.uptimeMillis();
            if (first != null && delay <= 0) {
                mMessages = first.next;
                return first;
            }
            try {
                wait(delay);
            } catch (InterruptedException ignored) {
                // The real queue polls in native code, which an interrupt does not end.
            }
        }
    }
}
