package android.os;

/** Sends Messages to a Handler, which may be in another process. */
public final class Messenger implements Parcelable {
    public static final Creator<Messenger> CREATOR = new Creator<Messenger>() {
        @Override
        public Messenger createFromParcel(Parcel source) {
            return new Messenger(source.readStrongBinder());
        }

        @Override
        public Messenger[] newArray(int size) {
            return new Messenger[size];
        }
    };

    private final IBinder mTarget;

    private static final class HandlerBinder extends Binder {
        final Handler handler;

        HandlerBinder(Handler handler) {
            this.handler = handler;
        }

        @Override
        protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) {
            Message message = handler.obtainMessage(data.readInt(), data.readInt(), data.readInt(), null);
            message.obj = data.readParcelable(null);
            message.setData(data.readBundle());
            message.replyTo = data.readParcelable(null);
            handler.sendMessage(message);
            return true;
        }
    }

    public Messenger(Handler target) {
        mTarget = new HandlerBinder(target);
    }

    public Messenger(IBinder target) {
        mTarget = target;
    }

    public IBinder getBinder() {
        return mTarget;
    }

    /** Within one process, message is not marshalled. */
    public void send(Message message) throws RemoteException {
        if (mTarget instanceof HandlerBinder) {
            ((HandlerBinder) mTarget).handler.sendMessage(message);
            return;
        }
        if (message.obj != null && !(message.obj instanceof Parcelable)) {
            throw new RuntimeException("Can't marshal non-Parcelable objects across processes.");
        }
        Parcel data = Parcel.obtain();
        data.writeInt(message.what);
        data.writeInt(message.arg1);
        data.writeInt(message.arg2);
        data.writeParcelable((Parcelable) message.obj, 0);
        data.writeBundle(message.peekData());
        data.writeParcelable(message.replyTo, 0);
        mTarget.transact(IBinder.FIRST_CALL_TRANSACTION, data, null, IBinder.FLAG_ONEWAY);
    }

    @Override
    public void writeToParcel(Parcel destination, int flags) {
        destination.writeStrongBinder(mTarget);
    }

    @Override
    public int describeContents() {
        return 0;
    }
}
