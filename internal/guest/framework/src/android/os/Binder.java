package android.os;

/** An object that the app's other processes can call. */
public class Binder implements IBinder {
    private IInterface mOwner;
    private String mDescriptor;

    public void attachInterface(IInterface owner, String descriptor) {
        mOwner = owner;
        mDescriptor = descriptor;
    }

    @Override
    public IInterface queryLocalInterface(String descriptor) {
        return descriptor.equals(mDescriptor) ? mOwner : null;
    }

    @Override
    public final boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        if (data != null) {
            data.setDataPosition(0);
        }
        boolean isHandled = onTransact(code, data, reply, flags);
        if (reply != null) {
            reply.setDataPosition(0);
        }
        return isHandled;
    }

    protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        return false;
    }
}
