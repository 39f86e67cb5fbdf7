package android.os;

public final class Message {
    public int what;
    public int arg1;
    public int arg2;
    public Object obj;
    public Messenger replyTo;

    long when;
    Bundle data;
    Handler target;
    Runnable callback;
    Message next;

    public static Message obtain() {
        return new Message();
    }

    public static Message obtain(Handler handler, int what) {
        return obtain(handler, what, null);
    }

    public static Message obtain(Handler handler, int what, Object obj) {
        Message message = new Message();
        message.target = handler;
        message.what = what;
        message.obj = obj;
        return message;
    }

    public static Message obtain(Handler handler, int what, int arg1, int arg2) {
        Message message = obtain(handler, what);
        message.arg1 = arg1;
        message.arg2 = arg2;
        return message;
    }

    public Bundle getData() {
        if (data == null) {
            data = new Bundle();
        }
        return data;
    }

    public Bundle peekData() {
        return data;
    }

    public void setData(Bundle value) {
        data = value;
    }

    /** There is no pool to return it to. */
    public void recycle() {}

    public Handler getTarget() {
        return target;
    }

    public Runnable getCallback() {
        return callback;
    }

    public void sendToTarget() {
        target.sendMessage(this);
    }
}
