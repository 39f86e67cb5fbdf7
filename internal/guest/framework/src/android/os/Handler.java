package android.os;

/** Sends messages to a looper and handles them there. */
public class Handler {
    public interface Callback {
        boolean handleMessage(Message message);
    }

    final Looper mLooper;
    final Callback mCallback;

    public Handler() {
        this(Looper.myLooper(), null);
    }

    public Handler(Callback callback) {
        this(Looper.myLooper(), callback);
    }

    public Handler(Looper looper) {
        this(looper, null);
    }

    public Handler(Looper looper, Callback callback) {
        if (looper == null) {
            throw new RuntimeException("Can't create handler inside thread that has not called Looper.prepare()");
        }
        mLooper = looper;
        mCallback = callback;
    }

    public void handleMessage(Message message) {}

    public void dispatchMessage(Message message) {
        if (message.callback != null) {
            message.callback.run();
        } else if (mCallback == null || !mCallback.handleMessage(message)) {
            handleMessage(message);
        }
    }

    public final Message obtainMessage(int what, int arg1, int arg2, Object obj) {
        Message message = new Message();
        message.target = this;
        message.what = what;
        message.arg1 = arg1;
        message.arg2 = arg2;
        message.obj = obj;
        return message;
    }

    public final Message obtainMessage() {
        return obtainMessage(0);
    }

    public final Message obtainMessage(int what) {
        return obtainMessage(what, null);
    }

    public final Message obtainMessage(int what, Object obj) {
        return obtainMessage(what, 0, 0, obj);
    }

    public final Looper getLooper() {
        return mLooper;
    }

    public final boolean post(Runnable action) {
        return postDelayed(action, 0);
    }

    public final boolean postDelayed(Runnable action, long delay) {
        return sendMessageDelayed(running(action), delay);
    }

    public final boolean postAtFrontOfQueue(Runnable action) {
        return sendMessageAtTime(running(action), 0);
    }

    public final boolean sendMessage(Message message) {
        return sendMessageDelayed(message, 0);
    }

    public final boolean sendEmptyMessage(int what) {
        return sendMessage(obtainMessage(what));
    }

    public final boolean sendEmptyMessageDelayed(int what, long delay) {
        return sendMessageDelayed(obtainMessage(what), delay);
    }

    public final boolean sendMessageDelayed(Message message, long delay) {
        return sendMessageAtTime(message, SystemClock.uptimeMillis() + (delay > 0 ? delay : 0));
    }

    public boolean sendMessageAtTime(Message message, long uptime) {
        message.target = this;
        message.when = uptime;
        return mLooper.mQueue.enqueue(message);
    }

    public final void removeCallbacks(Runnable action) {
        if (action != null) {
            mLooper.mQueue.findMessages(this, action, null, null, true);
        }
    }

    public final void removeMessages(int what) {
        removeMessages(what, null);
    }

    public final void removeMessages(int what, Object token) {
        mLooper.mQueue.findMessages(this, null, what, token, true);
    }

    public final void removeCallbacksAndMessages(Object token) {
        mLooper.mQueue.findMessages(this, null, null, token, true);
    }

    public final boolean hasMessages(int what) {
        return mLooper.mQueue.findMessages(this, null, what, null, false);
    }

    public final boolean postAtTime(Runnable action, long uptime) {
        return sendMessageAtTime(running(action), uptime);
    }

    public final Message obtainMessage(int what, int arg1, int arg2) {
        return obtainMessage(what, arg1, arg2, null);
    }

    private static Message running(Runnable action) {
        Message message = new Message();
        message.callback = action;
        return message;
    }
}
